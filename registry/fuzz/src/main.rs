//! Gives any bytes to all that reads a pack. A panic, or an accepted forgery, ends the run.
#![no_main]

#[path = "../../tests/oracle/mod.rs"]
mod oracle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    oracle::check(bytes);
});
