//! Finding plans.

mod bounds;
mod command;
mod durative;
mod jobs;
mod numbers;
mod optimal;
mod properties;
mod scale;
mod strategies;
mod top_k;
