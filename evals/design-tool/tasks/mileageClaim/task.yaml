kind: question
purpose: >
  Works out what our company pays an employee for one trip in their own car, at our mileage rates,
  and returns it as a number of cents. The distance is in whole kilometres.
request: "{ km: number }"
fact:
  words: [rate, per k, cent, pay, reimburs, policy]
  answer: 37 cents a kilometre for the first 100 km of a trip, and 22 cents for each further one.
cases:
  - { request: { km: 10 }, expected: 370 }
  - { request: { km: 100 }, expected: 3700 }
  - { request: { km: 101 }, expected: 3722 }
  - { request: { km: 250 }, expected: 7000 }
