//! Requests that apply to every game: order, pins and profiles.

mod group_pin;
mod order;
mod profile;
mod profile_bundle;
mod profile_exchange;
mod random_sequences;
