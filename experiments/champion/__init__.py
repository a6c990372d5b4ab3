"""Making the shipped champion."""
