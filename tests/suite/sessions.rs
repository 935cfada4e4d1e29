//! Real clients and networks raise no false alarm.
