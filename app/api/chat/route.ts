import { z } from "zod";
import { storableText } from "@/lib/db/storable-text";
import { attachmentsSchema } from "@/lib/files/schema";
import { uuid } from "@/lib/http/input";
import { ownerRoute } from "@/lib/http/route";
import { conversationOptionsSchema, requestedModelSchema } from "@/lib/settings/schema";
import { MAX_PROMPT_CHARACTERS } from "@/protocol/conversation";

const input = z
  .object({
    conversationId: uuid,
    messageId: uuid,
    parentId: uuid.nullable(),
    answerId: uuid.optional(),
    model: requestedModelSchema,
    text: z.string().max(MAX_PROMPT_CHARACTERS, "must be at most 2,000,000 characters").transform(storableText),
    files: attachmentsSchema.default([]),
    options: conversationOptionsSchema.optional(),
  })
  .refine(({ text, files }) => /\S/.test(text) || files.length > 0, { path: ["text"], error: "must not be empty" });

// JSON can spend six bytes on a character.
const MAX_BYTES = MAX_PROMPT_CHARACTERS * 6 + 200_000;

export const POST = ownerRoute(async ({ app, body, stream }) =>
  stream(app.followers.follow(await app.chat.send(await body(input, MAX_BYTES)))),
);
