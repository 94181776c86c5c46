import { useState } from "react";
import { diffOptions } from "@/protocol/options";
import { Button } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { changeOptions } from "@/client/actions/change-options";
import { addPreset } from "../editors/open-editors";
import { OptionsFields } from "../editors/options-fields";

/** Sheet that edits a conversation's options. Every way of closing it saves the changes. */
export default function OptionsSheet({
  conversationId,
  open,
  onClose,
}: { conversationId: string | null } & HostedSheetProps) {
  const nextRequest = useNextRequest(conversationId);
  const model = nextRequest.models[0]?.definition;
  const [initialOptions] = useState(nextRequest.options);
  const [options, setOptions] = useState(initialOptions);
  const saveOptions = () => {
    onClose();
    changeOptions(conversationId, diffOptions(initialOptions, options));
  };
  const saveAsPreset = () => {
    saveOptions();
    if (model) addPreset(model, options);
  };
  return (
    <Sheet title="This conversation's options" open={open} onClose={saveOptions}>
      {options.preset && (
        <p className="note muted">
          The preset <bdi>{options.preset}</bdi> is loaded. Unloading it brings back this conversation’s own options.
        </p>
      )}
      <OptionsFields model={model} options={options} onChange={setOptions} />
      <div className="row">
        {model && <Button onClick={saveAsPreset}>Save as a preset</Button>}
        <Button primary className="grow" onClick={saveOptions}>
          Save options
        </Button>
      </div>
    </Sheet>
  );
}
