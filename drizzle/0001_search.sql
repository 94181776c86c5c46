-- The app folds and splits text itself (src/lib/search/terms.ts), so the tokenizer only has to split at spaces.
CREATE VIRTUAL TABLE `message_search` USING fts5(terms, content='', contentless_delete=1, tokenize='ascii', prefix='3');
--> statement-breakpoint
CREATE VIRTUAL TABLE `title_search` USING fts5(terms, content='', contentless_delete=1, tokenize='ascii');
--> statement-breakpoint
CREATE TRIGGER `unindex_message` AFTER DELETE ON `messages` BEGIN
  DELETE FROM `message_search` WHERE rowid = old.seq;
END;
--> statement-breakpoint
CREATE TRIGGER `unindex_title` AFTER DELETE ON `conversations` BEGIN
  DELETE FROM `title_search` WHERE rowid = old.seq;
END;
