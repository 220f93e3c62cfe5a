name: iOS simulator

on:
  workflow_dispatch:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  simulator:
    runs-on: macos-26
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Install AXe, XcodeGen and MobiLoop
        run: |
          brew install cameroncooke/axe/axe xcodegen
          rustup update stable
          cargo install --locked --path bins/mobiloop
      - name: Boot a new simulator
        run: |
          udid=$(xcrun simctl create MobiLoop "iPhone 17")
          xcrun simctl bootstatus "$udid" -b
      - name: Try each capability
        run: mobiloop doctor --device
      - name: Run the loop on the example app
        if: ${{ !cancelled() }}
        working-directory: examples/ios-login
        run: |
          xcodegen
          mobiloop run loop.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: evidence
          include-hidden-files: true
          path: |
            examples/ios-login/.mobiloop
            !examples/ios-login/.mobiloop/ios-derived-data
