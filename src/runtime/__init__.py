"""All Python that runs beside torch. It is compiled into the binary, and needs only torch."""
