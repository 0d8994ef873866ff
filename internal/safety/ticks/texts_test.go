package ticks

// stepTexts share verbs and nouns, as a project's steps do. No history uses one twice.
var stepTexts = []string{
	"Add the token bucket", "Wire the limiter into the router", "Write tests for the login form", "Document the retry policy",
	"Create the invoices table", "Migrate the legacy accounts", "Remove the old cookie parser", "Cache the exchange rates",
	"Validate the webhook signature", "Rotate the signing keys", "Index the product catalog", "Paginate the search results",
	"Add the password reset email", "Log the slow queries", "Compress the uploaded images", "Translate the error pages",
	"Extract the tax calculator", "Rename the customer columns", "Upgrade the database driver", "Benchmark the ranking function",
	"Write tests for the refund flow", "Expose the health endpoint", "Throttle the export jobs", "Encrypt the backup archives",
	"Render the receipt as a PDF", "Schedule the nightly cleanup", "Parse the bank statements", "Sanitize the comment markup",
	"Add the dark theme toggle", "Split the settings module", "Stream the audit events", "Deduplicate the mailing list",
	"Configure the staging cluster", "Publish the client library", "Replace the date picker", "Trace the checkout requests",
	"Seed the demo workspace", "Archive the expired coupons", "Highlight the matched terms", "Normalize the phone numbers",
	"Document the release process", "Generate the sitemap", "Fix the timezone rounding", "Handle the declined cards",
	"Create the admin dashboard", "Batch the push notifications", "Preload the web fonts", "Hash the recovery codes",
	"Import the supplier spreadsheet", "Mask the secrets in crash dumps", "Sort the inbox by priority", "Resize the avatar thumbnails",
	"Remove the unused feature flags", "Pin the compiler version", "Shard the metrics store", "Debounce the autocomplete field",
	"Record the consent history", "Build the onboarding wizard", "Limit the attachment size", "Geocode the delivery addresses",
	"Export the quarterly ledger", "Queue the welcome messages", "Refresh the stale previews", "Wrap the storage errors",
}

var (
	planNames     = []string{"auth", "billing", "search", "storage"}
	sectionTitles = []string{"Groundwork", "Core", "Polish", "Rollout", "Aftercare"}
)
