-- One segment for each transaction of an import, where the default of 1 MB would write several.
INSERT INTO `message_search`(`message_search`, `rank`) VALUES ('hashsize', 16000000);
--> statement-breakpoint
-- Merging 8 segments at a time, not 4, rewrites each entry a third less often.
INSERT INTO `message_search`(`message_search`, `rank`) VALUES ('automerge', 8);
