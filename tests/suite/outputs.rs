//! Where output goes: files, links, pipes and standard output.
