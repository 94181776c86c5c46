import type { ComponentProps } from "react";
import { Icon, type IconName } from "./icon";

type ButtonProps = ComponentProps<"button">;

/** Renders a button. `primary` applies the teal style, which is meant for one button per screen. */
export function Button({ primary = false, className = "", ...props }: ButtonProps & { primary?: boolean }) {
  return <button type="button" className={`button ${primary ? "primary" : "raised"} ${className}`} {...props} />;
}

export function IconButton({
  icon,
  label,
  filled,
  className = "",
  ...props
}: ButtonProps & { icon: IconName; label: string; filled?: boolean }) {
  return (
    <button type="button" aria-label={label} title={label} className={`icon-button ${className}`} {...props}>
      <Icon name={icon} filled={filled} />
    </button>
  );
}

/** Renders a toggle button, which is inset and shows an active indicator while `isPressed` is true. */
export function Toggle({
  isPressed,
  onChange,
  children,
  ...props
}: Omit<ButtonProps, "onChange"> & { isPressed: boolean; onChange: (isPressed: boolean) => void }) {
  return (
    <Button aria-pressed={isPressed} onClick={() => onChange(!isPressed)} {...props}>
      <span className="indicator" />
      {children}
    </Button>
  );
}
