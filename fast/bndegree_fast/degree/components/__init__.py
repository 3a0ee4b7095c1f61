"""The component tests. Each module has one function of type `evidence.ComponentTest`."""
