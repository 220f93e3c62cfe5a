mod adb;
mod appium;
mod validation_loop;
