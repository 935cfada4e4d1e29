#![no_main]

acreplay_fuzz::target!(record);
