CREATE TABLE `request_edits` (
	`thread_id` text NOT NULL,
	`position_hash` text NOT NULL,
	`original_hash` text NOT NULL,
	`replacement` text,
	`used_at` integer NOT NULL,
	PRIMARY KEY(`thread_id`, `position_hash`)
);
--> statement-breakpoint
CREATE TABLE `thread_histories` (
	`history_hash` text NOT NULL,
	`thread_id` text NOT NULL,
	`system_hash` text NOT NULL,
	`reply_hash` text,
	`state` text NOT NULL,
	`updated_at` integer NOT NULL,
	PRIMARY KEY(`history_hash`, `thread_id`)
);
--> statement-breakpoint
CREATE INDEX `thread_histories_by_thread` ON `thread_histories` (`thread_id`);