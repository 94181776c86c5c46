import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RequestReview } from "@/lib/agent-proxy/request-review";
import { RequestBody } from "@/lib/api-formats/request-body";
import "../support/fast-check-setup";

const textArbitrary = fc.constantFrom("yes", "no", "é\n");
const blockArbitrary = fc.oneof(
  textArbitrary.map((text) => ({ type: "text", text })),
  textArbitrary.map((content) => ({ type: "tool_result", tool_use_id: "call_0", content })),
  fc.constant({ type: "image", source: { type: "base64", data: "AAAA" } }),
);
const messageArbitrary = fc.record({
  role: fc.constantFrom("user", "assistant"),
  content: fc.oneof(textArbitrary, fc.array(blockArbitrary, { maxLength: 3 })),
});
const messagesArbitrary = fc.array(messageArbitrary, { minLength: 1, maxLength: 5 });

const createReview = (request, savedEdits) =>
  new RequestReview("messages", new RequestBody(Buffer.from(JSON.stringify(request, null, 1))), savedEdits);

test("any change to the messages in the JSON view is reapplied in the next turn, whose new messages are unchanged", async () => {
  const property = fc.property(
    messagesArbitrary,
    messagesArbitrary,
    messagesArbitrary,
    fc.option(textArbitrary, { nil: undefined }),
    (originalMessages, editedMessages, addedMessages, editedSystem) => {
      const json = JSON.stringify({ system: editedSystem, model: "m", messages: editedMessages });
      const { editsToSave } = createReview({ system: "yes", model: "m", messages: originalMessages }, []).approveJson(
        json,
      );
      const nextReview = createReview(
        { system: "yes", model: "m", messages: [...originalMessages, ...addedMessages] },
        editsToSave,
      );
      expect(nextReview.applySavedEdits().parse()).toEqual({
        system: editedSystem,
        model: "m",
        messages: [...editedMessages, ...addedMessages],
      });
    },
  );
  await fc.assert(property);
});
