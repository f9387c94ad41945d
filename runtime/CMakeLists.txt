# libbrook, the runtime.
