import { useState } from "react";
import { isInstalled } from "@/client/core/device";
import { IconButton, Button } from "@/ui/buttons";
import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";

const InstallSheet = createLazyComponent(() => import("./install-sheet"));
const DISMISSED_STORAGE_KEY = "install-hint";

export function InstallButton({ className, onNavigate }: { className?: string; onNavigate?: () => void }) {
  if (isInstalled()) return null;
  return (
    <Button
      className={className}
      onClick={() => {
        onNavigate?.();
        showSheet(InstallSheet, {});
      }}
    >
      Install on this device
    </Button>
  );
}

/** Install button shown in the mobile drawer until dismissed, since iOS has no automatic install prompt. */
export function InstallHint({ className, onNavigate }: { className?: string; onNavigate: () => void }) {
  const [isDismissed, setIsDismissed] = useState(() => DISMISSED_STORAGE_KEY in localStorage);
  if (isDismissed || isInstalled()) return null;
  return (
    <div className={`row ${className}`}>
      <InstallButton className="grow" onNavigate={onNavigate} />
      <IconButton
        icon="close"
        label="Hide the install hint"
        onClick={() => {
          localStorage.setItem(DISMISSED_STORAGE_KEY, "dismissed");
          setIsDismissed(true);
        }}
      />
    </div>
  );
}
