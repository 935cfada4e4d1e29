//! Decoded fields, the schema and filters.
