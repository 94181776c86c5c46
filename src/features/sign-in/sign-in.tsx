"use client";

import { useEffect, useState, useSyncExternalStore, type SubmitEvent } from "react";
import { loadFonts } from "@/ui/appearance";
import { Alert, Meter } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { NewPasswordField } from "@/ui/new-password-field";
import { trackVisualViewport } from "@/ui/viewport";

import { ModelCard } from "../models/model-card";
import { toApiError } from "@/client/api/http-client";
import { clearLocalData, clearPendingSignOut, hasPendingSignOut } from "@/client/storage/local-storage";
import { getReturnPath, setInitialPassword, signInWithPasskey, signInWithPassword } from "@/client/actions/sign-in";
import styles from "./sign-in.module.css";

function subscribeToHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function SignIn({
  hasOwner,
  hasPasskey,
  wasSignedOut,
  hint,
}: {
  hasOwner: boolean;
  hasPasskey: boolean;
  wasSignedOut: boolean;
  hint?: string;
}) {
  const hash = useSyncExternalStore(
    subscribeToHashChange,
    () => location.hash,
    () => undefined,
  );
  const hashParams = new URLSearchParams(hash?.slice(1));
  const setupToken = hasOwner ? null : hashParams.get("setup");
  const [needsCode, setNeedsCode] = useState(false);
  const [isBusy, setBusy] = useState(false);
  const [signInError, setSignInError] = useState<{ message: string; isCodePrompt: boolean }>();
  useEffect(() => {
    trackVisualViewport();
    loadFonts();
  }, []);

  useEffect(() => {
    if (wasSignedOut || hasPendingSignOut()) void clearLocalData();
    clearPendingSignOut();
  }, [wasSignedOut]);

  const attemptSignIn = async (signIn: () => Promise<unknown>) => {
    setBusy(true);
    setSignInError(undefined);
    try {
      await signIn();
      location.replace(getReturnPath());
    } catch (error) {
      const { details } = toApiError(error);
      const isCodePrompt = details.code === "CODE_REQUIRED" && !needsCode;
      if (isCodePrompt) setNeedsCode(true);
      setSignInError({ message: details.message, isCodePrompt });
      setBusy(false);
    }
  };

  const handleSubmit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const { password, code } = Object.fromEntries(new FormData(event.currentTarget));
    void attemptSignIn(() =>
      setupToken
        ? setInitialPassword({ token: setupToken, password })
        : signInWithPassword({ password, code, device: hashParams.get("device") ?? undefined }),
    );
  };
  const canSubmit = !isBusy && hash !== undefined;

  return (
    <main className={`visual-viewport scroll-y ${styles.page}`}>
      {/* Uses POST, so that a submit before hydration cannot put the password in the URL. */}
      <form method="post" aria-busy={isBusy} className={`stack ${styles.panel}`} onSubmit={handleSubmit}>
        <div className={`inset row ${styles.cardContainer}`}>
          <ModelCard providerName="S B" id="chat.spboucher.ai">
            <Meter fraction={isBusy ? 1 : 0} />
            <span className="muted">{isBusy ? "checking" : "locked"}</span>
          </ModelCard>
        </div>
        <h1 className="heading">{hasOwner ? "Sign in" : "Choose your password"}</h1>
        {hasOwner || setupToken ? (
          <>
            {hint && <p className="note">{hint}</p>}
            {hasPasskey && (
              <Button primary disabled={!canSubmit} onClick={() => void attemptSignIn(signInWithPasskey)}>
                Use a passkey
              </Button>
            )}
            {/* Gives password managers a username to store the password under. */}
            <input hidden readOnly name="username" autoComplete="username" value="owner" />
            {setupToken ? (
              <NewPasswordField autoFocus label="Password" name="password" />
            ) : (
              <input
                required
                autoFocus={!hasPasskey}
                type="password"
                name="password"
                aria-label="Password"
                placeholder="Password"
                className="inset field"
                autoComplete="current-password"
              />
            )}
            {needsCode && (
              <input
                required
                autoFocus
                name="code"
                aria-label="Code"
                placeholder="Code"
                className="inset field"
                autoComplete="one-time-code"
                autoCapitalize="off"
              />
            )}
            {signInError?.isCodePrompt ? (
              <p role="status" className="note">
                {signInError.message}
              </p>
            ) : (
              signInError && <Alert isLive>{signInError.message}</Alert>
            )}
            <Button primary={!hasPasskey} type="submit" disabled={!canSubmit}>
              {setupToken ? "Save password" : "Sign in"}
            </Button>
          </>
        ) : (
          hash !== undefined && (
            <p className="note">
              Open the one-time link that the server printed in its console, or run “spchat password” there.
            </p>
          )
        )}
      </form>
    </main>
  );
}
