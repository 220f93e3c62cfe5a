mod adb;
mod appium;
mod devices;
mod validation_loop;
