# Tests of libbrook.
