// The NIST minimum length for a password used without a second factor.
export const MIN_PASSWORD_CHARACTERS = 15;
export const MAX_PASSWORD_CHARACTERS = 1024;
