import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import styles from "./install.module.css";

function getInstallSteps(): string[] {
  const { userAgent, maxTouchPoints } = navigator;
  const isApple = /iPhone|Macintosh/.test(userAgent);
  // The user agent of an iPad contains "Macintosh", so `maxTouchPoints` distinguishes it from a Mac.
  if (isApple && maxTouchPoints > 0)
    return [
      "Tap Share in Safari. It may be under the ··· menu.",
      "Tap Add to Home Screen, then Add.",
      "Open the app from there, and sign in if it asks.",
    ];
  if (isApple && !/Chrome|Firefox/.test(userAgent)) return ["Open Safari's File menu.", "Choose Add to Dock."];
  return ["Open the browser's menu.", "Choose Install, or Add to Home screen."];
}

export default function InstallSheet(sheetProps: HostedSheetProps) {
  return (
    <Sheet title="Install the app" {...sheetProps}>
      <div className={`row ${styles.description}`}>
        <img src="/icons/icon.svg" alt="" width={56} height={56} />
        <p className="note">Installed, it fills the screen, starts at once and reopens where you were.</p>
      </div>
      <ol className={`inset stack ${styles.steps}`}>
        {getInstallSteps().map((step, index) => (
          <li key={step} className="row">
            <span aria-hidden className="mono accent">{`0${index + 1}`}</span>
            {step}
          </li>
        ))}
      </ol>
    </Sheet>
  );
}
