mod adb;
mod appium;
