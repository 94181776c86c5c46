import { useState, type ComponentProps } from "react";
import { Icon, type IconName } from "./icon";
import { IconButton, Button } from "./buttons";
import type { MenuItem } from "./menu";
import { createLazyComponent } from "./lazy-loading";

export const Menu = createLazyComponent(() => import("./menu"));

/**
 * Renders a button that opens a menu. `Menu` is loaded lazily, because its code would be a third of the initial bundle.
 */
export function MenuButton({
  icon = "more",
  label,
  getItems,
  className,
  disabled,
  showsLabel = false,
}: {
  /** Shows the label beside the icon. */
  showsLabel?: boolean;
  disabled?: boolean;
  icon?: IconName;
  label: string;
  getItems: () => MenuItem[];
  className?: string;
}) {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const buttonProps = {
    className,
    disabled,
    "aria-haspopup": "menu",
    "aria-expanded": anchor !== null,
    onPointerEnter: () => void Menu.preload(),
    onClick: (event) => setAnchor(anchor ? null : event.currentTarget),
  } satisfies ComponentProps<"button">;
  return (
    <>
      {showsLabel ? (
        <Button {...buttonProps}>
          <Icon name={icon} />
          {label}
        </Button>
      ) : (
        <IconButton icon={icon} label={label} {...buttonProps} />
      )}
      {anchor && <Menu anchor={anchor} label={label} items={getItems()} onClose={() => setAnchor(null)} />}
    </>
  );
}
