export const isInstalled = () => matchMedia("(display-mode: standalone)").matches;

export const getLocalTimeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
