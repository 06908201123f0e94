"""Score predictions against recorded products, and sum the scores up."""
