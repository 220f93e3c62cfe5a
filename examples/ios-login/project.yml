# XcodeGen makes Login.xcodeproj of this.
name: Login
targets:
  Login:
    type: application
    platform: iOS
    deploymentTarget: "17.0"
    sources: [Sources]
    scheme: {}
    settings:
      PRODUCT_BUNDLE_IDENTIFIER: dev.mobiloop.sample
      GENERATE_INFOPLIST_FILE: YES
      INFOPLIST_KEY_UILaunchScreen_Generation: YES
      CURRENT_PROJECT_VERSION: 1
      MARKETING_VERSION: "1.0"
      CODE_SIGNING_ALLOWED: NO
