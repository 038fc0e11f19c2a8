"""The neural network classification lesson, and the code that it shares with network regression."""
