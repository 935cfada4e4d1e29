//! Passwords and personal details stay out of every output.
