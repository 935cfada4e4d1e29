//! Rigs that stand in for the game's models.
