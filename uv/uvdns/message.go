package uvdns

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/core"
)

const (
	// maxDatagram is the size of reply that a query offers to take: the most that is
	// never fragmented.
	maxDatagram = 1232
	maxAliases  = 16
)

// What a message can be, besides an answer or one of the exported errors.
var (
	errUnrelated = fmt.Errorf("%w: it is not for the question that was asked", ErrMalformed)
	errTruncated = fmt.Errorf("%w: it is truncated", ErrMalformed)
	// errNotUnderstood is how a server from before EDNS0 takes a query that has it.
	errNotUnderstood = fmt.Errorf("%w: it did not understand it", ErrRefused)

	errReferral = fmt.Errorf("%w: it does not recurse, and only named other servers", ErrRefused)
	errAliases  = fmt.Errorf("%w: its CNAME records form a loop, or a chain of more than %d", ErrMalformed, maxAliases)
)

const rcodeBadVersion dnsmessage.RCode = 16

// appendQuery adds a query to p. Its question has been checked.
func appendQuery(p []byte, id uint16, question *dnsmessage.Question, edns bool) []byte {
	b := dnsmessage.NewBuilder(p, dnsmessage.Header{ID: id, RecursionDesired: true})
	core.Must(errors.Join(b.StartQuestions(), b.Question(*question)))
	if edns {
		var opt dnsmessage.ResourceHeader
		core.Must(opt.SetEDNS0(maxDatagram, dnsmessage.RCodeSuccess, false))
		core.Must(errors.Join(b.StartAdditionals(), b.OPTResource(opt, dnsmessage.OPTResource{})))
	}
	p, err := b.Finish()
	core.Must(err)
	return p
}

// readReply returns at least one record of the question's type, or an error.
func readReply(p []byte, id uint16, question *dnsmessage.Question) ([]dnsmessage.ResourceBody, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(p)
	if err != nil || header.ID != id || !header.Response || header.OpCode != 0 {
		return nil, errUnrelated
	}
	switch echoed, err := parser.AllQuestions(); {
	case err != nil || !isAbout(question, header, echoed):
		return nil, errUnrelated
	case header.Truncated:
		return nil, errTruncated
	}
	answers, errAnswers := parser.AllAnswers()
	authorities, errAuthorities := parser.AllAuthorities()
	rcode, errAdditionals := extendedRCode(&parser, header.RCode)
	if err := rcodeError(rcode); err != nil {
		return nil, err
	}
	switch err := cmp.Or(errAnswers, errAuthorities, errAdditionals); {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	case rcode == dnsmessage.RCodeNameError:
		return nil, ErrNotFound
	case len(answers) == 0 && isReferral(header, authorities):
		return nil, errReferral
	}
	return recordsFor(question, answers)
}

// isAbout lets a reply leave the question out, as many that fail do, only if it does
// not claim to answer it.
func isAbout(question *dnsmessage.Question, header dnsmessage.Header, echoed []dnsmessage.Question) bool {
	if len(echoed) == 0 {
		return header.Truncated || rcodeError(header.RCode) != nil
	}
	q := &echoed[0]
	return len(echoed) == 1 && q.Type == question.Type && q.Class == question.Class && sameName(&q.Name, &question.Name)
}

func extendedRCode(parser *dnsmessage.Parser, rcode dnsmessage.RCode) (dnsmessage.RCode, error) {
	for {
		header, err := parser.AdditionalHeader()
		if errors.Is(err, dnsmessage.ErrSectionDone) {
			return rcode, nil
		}
		if err = cmp.Or(err, parser.SkipAdditional()); err != nil {
			return rcode, err
		}
		if header.Type == dnsmessage.TypeOPT {
			return header.ExtendedRCode(rcode), nil
		}
	}
}

// rcodeError is nil for the codes of an answer.
func rcodeError(rcode dnsmessage.RCode) error {
	switch rcode {
	case dnsmessage.RCodeSuccess, dnsmessage.RCodeNameError:
		return nil
	case dnsmessage.RCodeFormatError, dnsmessage.RCodeNotImplemented, rcodeBadVersion:
		return errNotUnderstood
	case dnsmessage.RCodeRefused:
		return ErrRefused
	case dnsmessage.RCodeServerFailure:
		return ErrServerFailure
	}
	return fmt.Errorf("%w, with code %d", ErrServerFailure, rcode)
}

// isReferral tells a list of other servers from an empty answer, as RFC 2308 does.
func isReferral(header dnsmessage.Header, authorities []dnsmessage.Resource) bool {
	has := func(kind dnsmessage.Type) bool {
		return slices.ContainsFunc(authorities, func(r dnsmessage.Resource) bool { return r.Header.Type == kind })
	}
	return !header.Authoritative && !header.RecursionAvailable && has(dnsmessage.TypeNS) && !has(dnsmessage.TypeSOA)
}

// recordsFor follows the aliases of the question's name, in whatever order they stand.
// Records for any other name are ignored.
func recordsFor(question *dnsmessage.Question, answers []dnsmessage.Resource) (records []dnsmessage.ResourceBody, _ error) {
	owner := &question.Name
	for range maxAliases + 1 {
		var canonical *dnsmessage.Name
		for i := range answers {
			switch answer := &answers[i]; {
			case answer.Header.Class != question.Class || !sameName(&answer.Header.Name, owner):
			case answer.Header.Type == question.Type:
				if !isSound(answer) {
					return nil, fmt.Errorf("%w: a record has a bad length, or a name with forbidden characters", ErrMalformed)
				}
				records = append(records, answer.Body)
			case answer.Header.Type == dnsmessage.TypeCNAME:
				canonical = &answer.Body.(*dnsmessage.CNAMEResource).CNAME
			}
		}
		if len(records) > 0 {
			return records, nil
		}
		if owner = canonical; owner == nil {
			return nil, ErrNoData
		}
	}
	return nil, errAliases
}

// isSound makes the checks that dnsmessage leaves out. It reads a record's fields
// whatever length the record claims.
func isSound(record *dnsmessage.Resource) bool {
	length := int(record.Header.Length)
	endsIn := func(name *dnsmessage.Name, before int) bool { return length > before && isName(name.String()) }
	switch body := record.Body.(type) {
	case *dnsmessage.AResource:
		return length == len(body.A)
	case *dnsmessage.AAAAResource:
		return length == len(body.AAAA)
	case *dnsmessage.CNAMEResource:
		return endsIn(&body.CNAME, 0)
	case *dnsmessage.NSResource:
		return endsIn(&body.NS, 0)
	case *dnsmessage.PTRResource:
		return endsIn(&body.PTR, 0)
	case *dnsmessage.MXResource:
		return endsIn(&body.MX, 2)
	case *dnsmessage.SRVResource:
		return endsIn(&body.Target, 6)
	}
	return true
}
