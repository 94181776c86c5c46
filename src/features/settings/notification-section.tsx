import { Alert } from "@/ui/indicators";
import { Toggle } from "@/ui/buttons";
import { InstallButton } from "../install/install-hint";
import { useConnection } from "@/client/stores/connection-store";
import { Loading } from "../layout/loading";
import { Section } from "@/ui/section";
import { pushStateQuery, updatePushSubscription } from "@/client/api/resources/push";
import { useApiMutation, useApiQuery } from "@/client/sync/query-hooks";

export function NotificationSection() {
  const isSupported = "PushManager" in window && "serviceWorker" in navigator;
  const { data: pushState, errorMessage: loadErrorMessage } = useApiQuery(isSupported ? pushStateQuery : null);
  // `mutationFn` runs asynchronously, so the update starts in the click handler, during the user gesture.
  const mutation = useApiMutation((updatePromise: Promise<void>) => updatePromise);
  const updateSubscription = (showsText: boolean | null) =>
    pushState && mutation.mutate(updatePushSubscription(pushState, showsText));
  const errorMessage = mutation.errorMessage ?? loadErrorMessage;
  const { isOffline } = useConnection();
  const showsText = pushState?.showsText ?? null;

  if (!isSupported)
    return (
      <Section
        title="Notifications"
        note="This browser has none. On an iPhone, they work once the app is on the Home Screen."
      >
        <InstallButton />
      </Section>
    );
  return (
    <Section
      title="Notifications"
      note={`When an answer ends and no screen shows it. ${showsText ? "Its title and first words show, on the lock screen too." : "Only the model's name shows."}`}
    >
      <div className="row">
        <Toggle
          className="grow"
          disabled={!pushState}
          isPressed={showsText !== null}
          onChange={(isEnabled) => updateSubscription(isEnabled ? false : null)}
        >
          On this device
        </Toggle>
        <Toggle
          className="grow"
          disabled={showsText === null}
          isPressed={showsText === true}
          onChange={updateSubscription}
        >
          Show the text
        </Toggle>
      </div>
      {!pushState && isOffline && <Loading />}
      {errorMessage && <Alert isLive>{errorMessage}</Alert>}
    </Section>
  );
}
