"""The LightningModules, their encodings, and how they are saved and loaded."""
