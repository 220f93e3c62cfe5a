mod data;
mod device;
mod evidence;
