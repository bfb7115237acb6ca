"""The one place where settings become real parts, or fakes. Heavy imports wait until needed."""
