import { redirect } from "next/navigation";
import { ROUTES } from "@/protocol/routes";
import { SignIn } from "@/features/sign-in/sign-in";
import { getPageSession } from "@/lib/http/page-session";

export default async function LoginPage() {
  const { app, isSignedIn, wasSignedOut } = await getPageSession();
  if (isSignedIn) redirect(ROUTES.home.build());
  const hint = app.config.simulated ? "This is a simulation. Its password is in the console." : undefined;
  return (
    <SignIn
      hasOwner={app.auth.passwordStore.isSet()}
      hasPasskey={app.auth.passkeyService.list().length > 0}
      wasSignedOut={wasSignedOut}
      hint={hint}
    />
  );
}
