import { Button } from "./buttons";
import { Sheet } from "./sheet";
import styles from "./indicators.module.css";
import type { HostedSheetProps } from "./sheet-host";

export interface ConfirmSheetProps {
  title: string;
  consequence: string;
  action: string;
  onConfirm: () => void;
}

export default function ConfirmSheet({
  title,
  consequence,
  action,
  onConfirm,
  ...sheetProps
}: ConfirmSheetProps & HostedSheetProps) {
  return (
    <Sheet title={title} {...sheetProps}>
      <p className="note">{consequence}</p>
      <div className="row">
        <Button className="grow" onClick={sheetProps.onClose}>
          Cancel
        </Button>
        <Button
          className={`grow ${styles.destructive}`}
          disabled={!sheetProps.open}
          onClick={() => {
            sheetProps.onClose();
            onConfirm();
          }}
        >
          {action}
        </Button>
      </div>
    </Sheet>
  );
}
