import SwiftUI

@main
struct LoginApp: App {
    @State private var userName: String?

    var body: some Scene {
        WindowGroup {
            if let userName {
                HomeView(userName: userName)
            } else {
                LoginView { userName = $0 }
            }
        }
    }
}

struct LoginView: View {
    let onSignIn: (String) -> Void

    @State private var email: String = ""
    @State private var password: String = ""
    @State private var isRefused: Bool = false

    var body: some View {
        VStack(spacing: 16) {
            Text("Sample").font(.largeTitle)
            TextField("Email", text: $email)
                .textInputAutocapitalization(.never)
                .autocorrectionDisabled()
                .accessibilityLabel("Email")
                .accessibilityIdentifier("email")
            SecureField("Password", text: $password)
                .accessibilityLabel("Password")
                .accessibilityIdentifier("password")
            if isRefused {
                Text("Wrong email or password").foregroundStyle(.red)
            }
            Button("Sign in", action: signIn).buttonStyle(.borderedProminent)
            Spacer()
        }
        .textFieldStyle(.roundedBorder)
        .padding()
    }

    private func signIn() {
        isRefused = email != "ada@example.com" || password != "correct horse"
        if !isRefused {
            onSignIn("Ada")
        }
    }
}

struct HomeView: View {
    let userName: String

    var body: some View {
        VStack(spacing: 16) {
            Text("Home").font(.largeTitle)
            Text("Welcome, \(userName)")
        }
    }
}
