//! Events, replies and receipts.
