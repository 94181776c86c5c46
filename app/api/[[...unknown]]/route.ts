import { createAuthenticatedRoute } from "@/lib/http/route";
import { AppError } from "@/lib/core/errors";

const handleNotFound = createAuthenticatedRoute(() => {
  throw new AppError("NOT_FOUND", "There is no such route.");
});

export {
  handleNotFound as DELETE,
  handleNotFound as GET,
  handleNotFound as PATCH,
  handleNotFound as POST,
  handleNotFound as PUT,
};
