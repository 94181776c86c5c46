/** Disables Node's 5 s keep-alive timeout, which could close an idle connection just as a busy app reuses it. */
export const KEEP_ALIVE_OPTIONS = { keepAliveTimeout: 0 };
