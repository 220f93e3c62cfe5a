name: Emulator

on:
  workflow_dispatch:
  push:
    branches: [main]
  pull_request:
    paths:
      - .github/workflows/emulator.yml
      - crates/adb/**
      - crates/android-agent/**
      - crates/driver/**
      - examples/android-login/**

permissions:
  contents: read

jobs:
  agent:
    name: API ${{ matrix.api-level }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # The oldest and newest levels, and those on either side of the cache API's change.
        api-level: [26, 31, 34, 36]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: gradle/actions/setup-gradle@v4
        with:
          gradle-version: 9.3.1
      - name: Install MobiLoop
        run: cargo install --locked --path bins/mobiloop
      - name: Let the emulator use KVM
        run: sudo chmod 666 /dev/kvm
      - name: Run the example's loop, then try each capability
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api-level }}
          arch: x86_64
          target: google_apis
          profile: pixel_6
          working-directory: examples/android-login
          # Each line runs in a shell of its own. The login screen has the empty field that the
          # doctor needs where Android has no settings search.
          script: |
            mobiloop run loop.json
            adb shell am start -S -W -n dev.mobiloop.sample/.LoginActivity
            mobiloop doctor --device
      - name: Keep the evidence
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: evidence-api-${{ matrix.api-level }}
          path: examples/android-login/.mobiloop
          include-hidden-files: true
