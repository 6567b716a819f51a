"""The trained model: similarities, phrases, senses, explanations and plots."""
