import { ROUTES } from "@/protocol/routes";
import { ErrorPage } from "@/ui/error-page";

export default function NotFound() {
  return (
    <ErrorPage message="There is no page at this address." href={ROUTES.home.build()} actionLabel="New conversation" />
  );
}
