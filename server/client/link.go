package client

// EnrollmentLink returns the link that opens the console's form with an enrollment code filled in.
// The code is in the fragment, which reaches no server's log.
func EnrollmentLink(baseURL, code string) string { return baseURL + "/console/enroll#code=" + code }
