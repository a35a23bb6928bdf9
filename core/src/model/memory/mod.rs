//! What is learnt and stored: recordings, flows, sign-ins, macros and site records.

pub(crate) mod flow;
pub(crate) mod macros;
pub(crate) mod recording;
pub(crate) mod sign_in;
pub(crate) mod site;
