"""The learner's update in plain PyTorch: what its gradients are tested and timed against."""
