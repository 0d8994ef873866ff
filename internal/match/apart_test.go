package match

import "testing"

func TestAnotherStageIsAnotherStep(t *testing.T) {
	const file = " the release workflow in .github/workflows/build.yml"
	checkInPlace(t, false, [][2]string{
		{"Create" + file, "Validate" + file},
		{"T006 [P] Configure" + file, "T006 [P] Verify" + file},
		{"Create the release workflow in build.yml", "Verify the release workflow in build.yml"},
		{"Update" + file, "Review" + file},
		{"Add" + file, "Remove" + file},
		{"Delete" + file, "Check" + file},
	})
	checkInPlace(t, true, [][2]string{
		{"Create" + file, "Configure" + file},
		{"Test" + file, "Validate" + file},
		{"Create" + file, "Create and verify" + file},
		{"Add a test of" + file, "Test" + file},
		{"Add validation of" + file, "Validate" + file},
		{"Make the importer skip blank rows", "Ensure the importer skips blank rows"},
	})
}

func TestAnotherTargetIsAnotherStep(t *testing.T) {
	checkInPlace(t, false, [][2]string{
		{"Add CSV export for invoices", "Add CSV export for customers"},
		{"Add paged CSV export for the invoices", "Implement paged CSV export for the new customers"},
		{"Add CSV export for invoices in report/csv.go", "Add CSV export for customers in report/csv.go"},
		{"Deploy the billing worker image to staging", "Deploy the billing worker image to production"},
	})
	checkInPlace(t, true, [][2]string{
		{"Add paged CSV export for invoices", "Add paged CSV export for unpaid invoices"},
		{"Add paged CSV export for paid invoices", "Add paged CSV export for unpaid invoices"},
		{"Add paged CSV export for invocies", "Add paged CSV export for invoices"},
		{"Raise the upload size limit to 20", "Raise the upload size limit to 50"},
		{"Add paged CSV invoice export", "Add paged CSV customer export"}, // looks like a renaming
		{"Hash stored user passwords with bcrypt", "Hash stored user passwords with scrypt"},
	})
	checkEdits(t, []edit{{"with the same id", "Add CSV export for invoices@1", "Add CSV export for customers@1", []int{1}}})
}
