import { useState } from "react";
import { MIN_PASSWORD_CHARACTERS } from "@/protocol/password-rules";
import { Toggle } from "./buttons";

/**
 * Renders the input for a new password. There is no confirmation field, so the value can be revealed to check for
 * typos.
 */
export function NewPasswordField({ label, name, autoFocus }: { label: string; name: string; autoFocus?: boolean }) {
  const [isRevealed, setRevealed] = useState(false);
  return (
    <>
      <div className="row">
        <input
          required
          autoFocus={autoFocus}
          type={isRevealed ? "text" : "password"}
          name={name}
          aria-label={label}
          placeholder={label}
          className="inset field grow"
          autoComplete="new-password"
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
        />
        {/* `preventDefault` keeps the focus in the input, so that the on-screen keyboard stays open. */}
        <Toggle isPressed={isRevealed} onChange={setRevealed} onMouseDown={(event) => event.preventDefault()}>
          Show<span className="visually-hidden"> password</span>
        </Toggle>
      </div>
      <p className="note muted">At least {MIN_PASSWORD_CHARACTERS} characters. A few unrelated words work well.</p>
    </>
  );
}
