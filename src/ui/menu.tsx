import { Menu as BaseMenu } from "@base-ui/react/menu";
import { useRef, type ReactNode } from "react";
import styles from "./menu.module.css";
import { useCloseOnBack } from "./use-close-on-back";

export interface MenuItem {
  label: string;
  icon: ReactNode;
  /** Value shown at the end of the item, such as a price. */
  detail?: ReactNode;
  /** Checked state of a checkbox item. Undefined for other items. */
  checked?: boolean;
  run: () => void;
  /** Set if `run` moves the focus, so that the menu does not return the focus to `anchor`. */
  movesFocus?: boolean;
}

export interface MenuProps {
  anchor: HTMLElement;
  label: string;
  items: MenuItem[];
  onClose: () => void;
}

export default function Menu({ anchor, label, items, onClose }: MenuProps) {
  useCloseOnBack(true, onClose);
  const selectedItemRef = useRef<MenuItem>(null);
  return (
    <BaseMenu.Root open onOpenChange={(isOpen) => isOpen || onClose()}>
      <BaseMenu.Portal role="region" aria-label="Menu">
        <BaseMenu.Positioner anchor={anchor} align="end" collisionPadding={8} className={styles.positioner}>
          <BaseMenu.Popup
            aria-label={label}
            finalFocus={() => !selectedItemRef.current?.movesFocus && anchor}
            className={`raised scroll-y ${styles.menu}`}
          >
            {items.map((item, index) => (
              <BaseMenu.Item
                key={index}
                {...(item.checked !== undefined && { role: "menuitemcheckbox", "aria-checked": item.checked })}
                className={`row ${styles.item}`}
                onClick={() => (selectedItemRef.current = item).run()}
              >
                {item.icon}
                <span className="grow truncate">{item.label}</span>
                {item.detail}
                {item.checked !== undefined && <span className={`indicator ${item.checked ? "active" : ""}`} />}
              </BaseMenu.Item>
            ))}
          </BaseMenu.Popup>
        </BaseMenu.Positioner>
      </BaseMenu.Portal>
    </BaseMenu.Root>
  );
}
