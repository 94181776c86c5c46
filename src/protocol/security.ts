export interface SignedInDevice {
  id: string;
  userAgent: string;
  createdAt: number;
  lastUsedAt: number;
  current: boolean;
}

export interface Passkey {
  id: string;
  name: string;
  createdAt: number;
  lastUsedAt: number | null;
  /**
   * False after a restore without an existing database, until the owner confirms the passkey. An unconfirmed passkey
   * cannot sign in.
   */
  confirmed: boolean;
}

export interface SecurityOverview {
  devices: SignedInDevice[];
  passkeys: Passkey[];
  totp: boolean;
  recoveryCodesLeft: number;
}
