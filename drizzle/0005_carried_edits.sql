CREATE TABLE `carried_edits` (
	`thread_id` text NOT NULL,
	`original_hash` text NOT NULL,
	`text` text NOT NULL,
	`edited_at` integer NOT NULL,
	PRIMARY KEY(`thread_id`, `original_hash`)
);
